"""The morning after: what needs the human first, then outcomes, waivers, limits and cost."""
