"""KI-3: values and a JSON Schema become a valid body, decisions and warnings."""
