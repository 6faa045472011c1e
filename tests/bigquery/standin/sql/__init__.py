"""GoogleSQL for the stand-in: analysed and executed by ZetaSQL, never by a look-alike."""
