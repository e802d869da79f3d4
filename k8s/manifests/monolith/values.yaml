# One pod, with the embedded database on a volume.
mode: monolith
embeddedDatabase: { enabled: true }
