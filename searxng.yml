# For the SearXNG in compose.yaml, which publishes no port and has Groundwire as its only client.
use_default_settings: true

server:
  # SearXNG will not start with its default key. Set a real one before you let browsers reach it.
  secret_key: unpublished-instance
  # The limiter allows a program only a few searches an hour.
  limiter: false

search:
  formats: [json]
