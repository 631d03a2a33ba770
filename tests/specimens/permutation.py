import panmix_permutation as permutation
from panmix_permutation import Adjacency, Ordinal, Permutation
from specimens import Specimen

_ON_ORDERS = {
    "cx": permutation.CX(),
    "edge-recombination": permutation.EdgeRecombination(),
    "insertion": permutation.Insertion(),
    "ox": permutation.OX(),
    "pmx": permutation.PMX(),
    "reversal": permutation.Reversal(),
    "scramble": permutation.Scramble(),
    "swap": permutation.Swap(),
}

SPECIMENS = {
    "genomes/adjacency": lambda n: Specimen(Adjacency(n)),
    "genomes/ordinal": lambda n: Specimen(Ordinal(n)),
    "genomes/permutation": lambda n: Specimen(Permutation(n)),
    "operators/alternating-edges": lambda n: Specimen(permutation.AlternatingEdges(), Adjacency(n)),
    "operators/recoded": lambda n: Specimen(permutation.Recoded(permutation.Swap()), Ordinal(n)),
    "operators/subtour-chunks": lambda n: Specimen(permutation.SubtourChunks(), Adjacency(n)),
} | {
    f"operators/{name}": lambda n, operator=operator: Specimen(operator, Permutation(n))
    for name, operator in _ON_ORDERS.items()
}
