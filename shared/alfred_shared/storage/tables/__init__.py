"""The tables, one module for each writer. Times are seconds since the epoch; JSON is text."""

from sqlalchemy import MetaData

metadata = MetaData(naming_convention={"ix": "ix_%(table_name)s_%(column_0_N_name)s"})
