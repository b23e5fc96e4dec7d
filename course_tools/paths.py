"""The names of files and folders that more than one command must know."""

PUBLISHED = ".published.json"  # what `course publish` wrote
GRADED = "grading.json"  # the settings of a folder that `course grade` wrote
DECK_FOLDER = "slides"
PDF_FOLDER = "pdf"
BOOK_PDF = f"{PDF_FOLDER}/book.pdf"


def deck_path(name: str) -> str:
    return f"{DECK_FOLDER}/{name}.html"


def deck_pdf_path(name: str) -> str:
    return f"{PDF_FOLDER}/{name}-slides.pdf"
