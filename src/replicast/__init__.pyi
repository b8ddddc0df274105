from .catalog import Catalogue as Catalogue, datasets as datasets
from .core.account import Account as Account
from .core.estimates import Estimate as Estimate, Estimates as Estimates
from .errors import (
    ConvergenceError as ConvergenceError,
    InputError as InputError,
    ReplicastError as ReplicastError,
)
from .experiments.ab import ab as ab
from .literature.audit import audit as audit
from .literature.simulate import simulate as simulate
from .papers.extract import extract as extract
from .papers.pubmed import pubmed as pubmed
from .pooling.design import design as design
from .pooling.meta import meta as meta
from .render.plot import plot as plot
from .render.result import Result as Result
from .replication.check import check as check
from .replication.fit import fit as fit
from .replication.forecast import forecast as forecast
from .replication.plan import plan as plan
from .replication.track_record import track_record as track_record
from .web.serve import serve as serve

__version__: str
__all__: list[str]
