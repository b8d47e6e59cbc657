from .audit import write_excel as write_excel
from .blanks import copy_templates as copy_templates
from .reports import write_report as write_report
from .verify import verify_workbook as verify_workbook
