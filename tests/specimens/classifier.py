import panmix_classifier as classifier
from specimens import Specimen


def rule(n):
    return classifier.RuleString(n, actions=3)


def sets(n):
    return classifier.RuleSets(5, actions=3, most=max(n // 3, 2))


SPECIMENS = {
    "genomes/production-sets": lambda n: Specimen(
        classifier.ProductionSets([2, 3], actions=3, most=max(n // 3, 2), conditions=2)
    ),
    "genomes/production-string": lambda n: Specimen(classifier.ProductionString([n, 3])),
    "operators/entropy-control": lambda n: Specimen(classifier.EntropyControl(), rule(n)),
    "genomes/rule-sets": lambda n: Specimen(sets(n)),
    "genomes/rule-string": lambda n: Specimen(rule(n)),
    "operators/aligned-crossover": lambda n: Specimen(classifier.AlignedCrossover(), sets(n)),
    "operators/partial-intersection": lambda n: Specimen(classifier.PartialIntersection(), rule(n)),
    "operators/rule-inversion": lambda n: Specimen(classifier.RuleInversion(), sets(n)),
    "operators/rule-mutation": lambda n: Specimen(classifier.RuleMutation(), sets(n)),
}
