"""Image analysis without tile seams, for images too large for memory."""

from . import _core
from ._core import Error as Error
from ._core import UsageError as UsageError
from .functions import segment as segment
from .functions import stencil as stencil
from .nodes import Column as Column
from .nodes import Image as Image
from .nodes import Node as Node
from .nodes import Objects as Objects
from .nodes import Regions as Regions
from .nodes import Statistic as Statistic
from .nodes import Table as Table
from .operations import *  # noqa: F403
from .results import Nuclei as Nuclei
from .results import Rows as Rows
from .results import read_nuclei as read_nuclei
from .results import read_summary as read_summary
from .session import rank as rank
from .session import ranks as ranks
from .session import start as start
from .slides import cohort as cohort
from .slides import nuclei as nuclei
from .workflow import Result as Result
from .workflow import Workflow as Workflow

__version__: str = _core.version()
