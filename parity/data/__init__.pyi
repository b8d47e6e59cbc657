from .files.series import read_series as read_series
from .files.table import read_table as read_table
