# The monolith on a PostgreSQL server. See docs/operating/deploying.md.
name: thornbill

services:
  thornbill:
    extends: { file: common.yaml, service: thornbill-with-database }
    ports: ['8080:8080', '1883:1883', '5683:5683/udp']
    depends_on:
      postgres: { condition: service_healthy }

  postgres:
    extends: { file: common.yaml, service: postgres }

volumes:
  postgres:
