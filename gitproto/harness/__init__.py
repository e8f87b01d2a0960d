"""Governs every model call: tiers, slots, cost caps, the budget and the breaker."""
