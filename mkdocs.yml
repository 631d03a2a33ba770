site_name: panmix
theme: readthedocs
exclude_docs: |
  __pycache__/
  reference/fences.py
validation:
  omitted_files: warn
  anchors: warn

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            extensions: [docs/reference/fences.py]
            inherited_members: true
            show_bases: false
            show_root_toc_entry: false
            show_source: false

nav:
  - index.md
  - installing.md
  - tutorial.md
  - Tasks:
      - codings.md
      - real-variables.md
      - spaces.md
      - constraints.md
      - runs.md
      - noise.md
      - watching-a-run.md
      - expensive-objectives.md
      - cheap-knowledge.md
      - resuming.md
      - many-objectives.md
      - many-optima.md
      - tours.md
      - programs.md
      - symbolic-regression.md
      - rules.md
      - rule-classifier.md
      - feature-selection.md
      - choosing-a-model.md
      - command.md
  - Methods:
      - composing.md
      - hybrids.md
      - parallel-models.md
      - linkage.md
      - diploidy.md
      - breeding.md
      - schemata.md
  - The book:
      - book.md
      - experiments.md
      - applications.md
      - classifier-systems.md
  - Extending:
      - writing-a-plugin.md
      - architecture.md
      - store-format.md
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
      - benchmarks/programs.md
      - benchmarks/rules.md
      - benchmarks/features.md
      - benchmarks/models.md
      - benchmarks/progress.md
  - Reference:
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
