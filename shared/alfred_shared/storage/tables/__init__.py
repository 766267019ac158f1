"""The tables, one module for each writer. Times are seconds since the epoch; JSON is text.

A partial index states only `sqlite_where`, since naming PostgreSQL here would import its dialect
into every command. `migrations.all_tables` gives it the same condition there.
"""

from sqlalchemy import MetaData

metadata = MetaData(naming_convention={"ix": "ix_%(table_name)s_%(column_0_N_name)s"})
