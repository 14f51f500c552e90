"""Staying within the memory.

Linux promises more than it has, and ends the process that comes to use it. So a step that needs much asks first.
"""
