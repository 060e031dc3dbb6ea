"""The one error that reaches users as a message, without a traceback."""


class UserError(Exception):
    """Something the user can put right. The text names the cause and the fix."""
