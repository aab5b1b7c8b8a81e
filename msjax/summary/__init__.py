"""Summary files, in MindSpore's format."""

from msjax.summary._landscape import SummaryLandscape as SummaryLandscape
from msjax.summary._record import SummaryRecord as SummaryRecord
