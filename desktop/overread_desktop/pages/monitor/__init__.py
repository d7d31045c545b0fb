"""The Monitor page: a tab for each thing that is known of a deployed tool."""
