"""Pictures of results and networks, made with Altair and rendered without a network."""
