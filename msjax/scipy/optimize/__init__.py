"""Minimisation and assignment. The host drives these, so they run eagerly.

Each function shares its name with its module, because MindSpore code imports them by either path.
"""

from msjax.scipy.optimize.line_search import line_search as line_search
from msjax.scipy.optimize.linear_sum_assignment import linear_sum_assignment as linear_sum_assignment
from msjax.scipy.optimize.minimize import minimize as minimize
