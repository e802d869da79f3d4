# What compose.yaml and compose.cluster.yaml share. It is not for running by itself.
services:
  confined:
    restart: unless-stopped
    read_only: true
    # Java unpacks native libraries there.
    tmpfs: ['/tmp:exec']
    cap_drop: [ALL]
    security_opt: ['no-new-privileges:true']
    logging: { driver: local }

  # It names no image, so Compose builds one and never pulls it.
  thornbill:
    extends: confined
    build: { context: .., dockerfile: docker/Dockerfile }
    stop_grace_period: 30s
    env_file: [{ path: settings.env, required: false }]

  thornbill-with-database:
    extends: thornbill
    environment:
      DATABASE_URL: postgres://thornbill@postgres:5432/thornbill
      PGPASSWORD: ${POSTGRES_PASSWORD:?run docker/write-env.sh}
      THORNBILL_SECRET_KEY: ${THORNBILL_SECRET_KEY:?run docker/write-env.sh}
      THORNBILL_SYSADMIN_PASSWORD: ${THORNBILL_SYSADMIN_PASSWORD:?run docker/write-env.sh}
      THORNBILL_TENANT_PASSWORD: ${THORNBILL_TENANT_PASSWORD:?run docker/write-env.sh}

  postgres:
    extends: confined
    image: docker.io/library/postgres:17
    user: '999:999'
    command: [-c, max_connections=200]
    shm_size: 256m
    tmpfs: ['/var/run/postgresql:mode=1777']
    environment:
      POSTGRES_USER: thornbill
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run docker/write-env.sh}
    volumes: ['postgres:/var/lib/postgresql/data']
    healthcheck:
      # Over TCP, which stays closed while the image sets the database up.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, thornbill]
      interval: 5s
      start_period: 60s
