"""Folders that are watched for results."""
