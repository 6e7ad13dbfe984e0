"""Beliefs and networks as pictures. Everything here takes plain names and numbers."""
