"""The lexicon, which the mapper shares."""

from alfred_shared.text.lexicon import Grammar as Grammar
from alfred_shared.text.lexicon import Language as Language
from alfred_shared.text.lexicon import SearchTerm as SearchTerm
from alfred_shared.text.lexicon import lexicon as lexicon
from alfred_shared.text.lexicon import search_terms as search_terms
