import io

import panmix_report as report
from panmix_binary import Bits
from panmix_operators import Generational
from specimens import Specimen

SPECIMENS = {
    "observers/allele-frequencies": lambda n: Specimen(report.AlleleFrequencies(), Bits(n)),
    "observers/population-report": lambda n: Specimen(
        report.PopulationReport(file=io.StringIO()), Bits(n)
    ),
    "observers/progress-bar": lambda n: Specimen(report.ProgressBar(enabled=True), Bits(n)),
    "replacements/pedigree": lambda n: Specimen(report.Pedigree(Generational()), Bits(n)),
}
