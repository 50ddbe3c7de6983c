"""Researchers' accounts: sign-in, invitations and API tokens."""
