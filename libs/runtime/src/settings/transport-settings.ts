import { flag, integer, port, text } from './fields.js';

export const transportSettings = {
  HTTP_ENABLED: flag(true, 'Serves the HTTP device API.'),
  MQTT_ENABLED: flag(true, 'Listens for MQTT devices.'),
  MQTT_BIND_ADDRESS: text('0.0.0.0', 'The MQTT address.'),
  MQTT_BIND_PORT: port(1883, 'The MQTT port.'),
  NETTY_MAX_PAYLOAD_SIZE: integer(65_536, 'The largest MQTT packet in bytes, topic included.', {
    max: 268_435_455,
  }),
  THORNBILL_MQTT_CONNECT_TIMEOUT_MS: integer(10_000, 'How long a socket may take to send CONNECT.'),
  TB_TRANSPORT_SESSIONS_INACTIVITY_TIMEOUT: integer(
    600_000,
    'Milliseconds of silence that end an MQTT connection, unless 1.5 times its keep-alive is longer.',
  ),
  COAP_ENABLED: flag(true, 'Listens for CoAP devices.'),
  COAP_BIND_ADDRESS: text('0.0.0.0', 'The CoAP address.'),
  COAP_BIND_PORT: port(5683, 'The CoAP port.'),
  THORNBILL_MAX_UPLOAD_BYTES: integer(8 * 1024 * 1024, 'The largest HTTP or CoAP device body.', {
    max: 64 * 1024 * 1024,
  }),
  THORNBILL_TRANSPORT_MAX_PENDING_BYTES: integer(
    32 * 1024 * 1024,
    'Memory for uploads that are not yet durable. Past it, a process takes no more.',
  ),
  JSON_TYPE_CAST_ENABLED: flag(false, 'Stores numeric strings as numbers, as ThingsBoard does.'),
};
