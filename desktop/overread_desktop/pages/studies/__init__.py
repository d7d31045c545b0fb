"""The Studies page: a data set as a table, beside a viewer."""
