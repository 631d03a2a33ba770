"""scikit-learn estimators: a feature selector, and a classifier whose rules a person can read."""

from panmix_sklearn._classifier import RuleClassifier
from panmix_sklearn._search_cv import SearchCV
from panmix_sklearn._selector import FeatureSelector

__all__ = ["FeatureSelector", "RuleClassifier", "SearchCV"]
