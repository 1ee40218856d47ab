"""Read and check the input. Nothing here is in git, so a bad table leaves metrics/ as it was."""

from elbowroom import paths
from elbowroom.data.loading import load
from elbowroom.errors import counted
from elbowroom.outputs import atomic, scratch
from elbowroom.params import Params
from elbowroom.segments import baseline


def run(params: Params) -> None:
    if pinned := baseline.current():
        pinned.model()  # says to pull; DVC, before `fit`, would only say that data is missing
    with scratch("load") as spill, atomic(paths.CUSTOMERS) as folder:
        customers = load(params.data, folder, spill)
        customers.save(folder)
    size = (
        f"{counted(customers.rows, 'customer')} with {counted(len(customers.features), 'feature')}"
    )
    print(f"Loaded {size} from {customers.source}.", *customers.notes, sep="\n")
