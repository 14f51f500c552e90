"""What every layer shares: types, errors, settings, threads and memory."""
