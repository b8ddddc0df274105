"""A result as text, JSON, tables, figures and reports. It knows no subject."""
