import panmix_recipes as recipes
from panmix_binary import Bits
from specimens import Specimen

SPECIMENS = {
    "algorithms/default": lambda n: Specimen(recipes.default(Bits(n)), Bits(n)),
    "algorithms/plain-ga": lambda n: Specimen(recipes.plain_ga(Bits(n)), Bits(n)),
    "algorithms/sga": lambda n: Specimen(recipes.sga(), Bits(n)),
} | {
    f"algorithms/r{k}": lambda n, k=k: Specimen(getattr(recipes, f"r{k}")(), Bits(n))
    for k in range(1, 7)
}
