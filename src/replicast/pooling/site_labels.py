"""The columns that say which site a row belongs to."""

from replicast.pooling.site_table import (
    SITE_ROLES as SITE_ROLES,
    read_with_sites as read_with_sites,
)
