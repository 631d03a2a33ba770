site_name: panmix
theme: readthedocs
exclude_docs: |
  __pycache__/
  reference/extensions.py
validation:
  omitted_files: warn
  anchors: warn

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            extensions: [docs/reference/extensions.py]
            inherited_members: true
            show_bases: false
            show_root_toc_entry: false
            show_source: false

nav:
  - index.md
  - installing.md
  - tutorial.md
  - Worked cases:
      - cases/design.md
      - cases/schedule.md
      - cases/simulation.md
      - cases/front.md
      - cases/formula.md
  - Tasks:
      - spaces.md
      - constraints.md
      - runs.md
      - expensive-objectives.md
      - noise.md
      - many-objectives.md
      - many-optima.md
      - tours.md
      - scikit-learn.md
      - programs.md
      - rules.md
  - Methods:
      - composing.md
      - hybrids.md
      - parallel-models.md
      - breeding.md
      - linkage.md
  - The book:
      - book.md
      - experiments.md
      - applications.md
      - classifier-systems.md
  - Extending:
      - writing-a-plugin.md
      - architecture.md
      - from-deap-and-pymoo.md
  - Benchmarks:
      - benchmarks/index.md
      - benchmarks/sweep.md
      - benchmarks/continuous.md
      - benchmarks/bit-strings.md
      - benchmarks/orderings.md
      - benchmarks/discrete.md
      - benchmarks/fronts.md
      - benchmarks/niching.md
      - benchmarks/expensive.md
      - benchmarks/noise.md
      - benchmarks/programs.md
      - benchmarks/rules.md
      - benchmarks/features.md
      - benchmarks/models.md
      - benchmarks/progress.md
  - Reference:
      - reference/command.md
      - reference/defaults.md
      - reference/runs.md
      - reference/store-format.md
      - reference/core.md
      - reference/operators.md
      - reference/binary.md
      - reference/real.md
      - reference/kernel.md
      - reference/permutation.md
      - reference/diploid.md
      - reference/hybrid.md
      - reference/schemata.md
      - reference/parallel.md
      - reference/store.md
      - reference/report.md
      - reference/linkage.md
      - reference/niching.md
      - reference/multiobjective.md
      - reference/tsp.md
      - reference/programs.md
      - reference/classifier.md
      - reference/recipes.md
      - reference/problems.md
      - reference/sklearn.md
