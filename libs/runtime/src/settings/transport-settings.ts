import { flag, port, text } from './fields.js';

export const transportSettings = {
  HTTP_ENABLED: flag(true, 'Serves the HTTP device API.'),
  MQTT_ENABLED: flag(true, 'Listens for MQTT devices.'),
  MQTT_BIND_ADDRESS: text('0.0.0.0', 'The MQTT address.'),
  MQTT_BIND_PORT: port(1883, 'The MQTT port.'),
  COAP_ENABLED: flag(true, 'Listens for CoAP devices.'),
  COAP_BIND_ADDRESS: text('0.0.0.0', 'The CoAP address.'),
  COAP_BIND_PORT: port(5683, 'The CoAP port.'),
  JSON_TYPE_CAST_ENABLED: flag(false, 'Stores numeric strings as numbers, as ThingsBoard does.'),
};
