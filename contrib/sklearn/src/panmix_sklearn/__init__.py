"""scikit-learn estimators: feature selection, parameter search, rules and symbolic regression."""

from panmix_sklearn._classifier import RuleClassifier
from panmix_sklearn._regressor import SymbolicRegressor
from panmix_sklearn._search_cv import SearchCV
from panmix_sklearn._selector import FeatureSelector

__all__ = ["FeatureSelector", "RuleClassifier", "SearchCV", "SymbolicRegressor"]
