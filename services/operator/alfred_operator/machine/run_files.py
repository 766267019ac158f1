"""What a run stores about its files."""

from alfred_shared.contracts.base_model import Model
from alfred_shared.contracts.fields import Document
from alfred_shared.contracts.files import FileReport


class RunFiles(Model):
    report: FileReport = FileReport()
    chosen: tuple[Document, ...] = ()
    """The files of this run's document, where the request held several."""
    others: tuple[str, ...] = ()
    """The runs that were started for the other documents."""

    def documents(self) -> list[Document]:
        """Return every file that was made of the request's own."""
        offered = (document for piece in self.report.pieces for document in piece.documents)
        return [*self.chosen, *offered, *filter(None, [self.report.attachment, self.report.words])]
