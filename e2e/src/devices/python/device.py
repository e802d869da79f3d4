"""A device, a gateway or an HTTP device on ThingsBoard's own SDK. It runs until its input closes."""
import json
import sys
from urllib.parse import urlparse

from tb_device_http import TBHTTPDevice
from tb_device_mqtt import TBDeviceMqttClient
from tb_gateway_mqtt import TBGatewayMqttClient

role, given = sys.argv[1], json.loads(sys.argv[2])
address = urlparse(given["url"])


def tell(name, value=True):
    sys.stdout.write("told " + json.dumps({name: value}) + "\n")
    sys.stdout.flush()


def device():
    credentials = TBDeviceMqttClient.provision(
        address.hostname, given["key"], given["secret"], port=address.port, device_name=given["name"]
    )
    client = TBDeviceMqttClient(address.hostname, address.port, credentials["credentialsValue"], chunk_size=4096)
    client.set_server_side_rpc_request_handler(lambda id, call: client.send_rpc_reply(id, call["params"]))
    client.connect()
    client.subscribe_to_attribute("target", lambda update, *_: tell("pushed", update))
    client.send_telemetry({"temperature": 21.5}).get()
    client.send_attributes({"serial": "007"}).get()
    client.claim("key", 600000).get()
    tell("ready")
    for command in sys.stdin:
        if command.strip() == "ask":
            client.request_attributes(["serial"], ["target"], lambda found, *_: tell("found", found))
            client.send_rpc_call("time", {"zone": "UTC"}, lambda _id, answer, *_: tell("answer", answer))
        else:
            client.get_firmware_update()


def gateway():
    client, child = TBGatewayMqttClient(address.hostname, address.port, given["token"]), given["name"]
    client.gw_set_server_side_rpc_request_handler(
        lambda _, call: client.gw_send_rpc_reply(call["device"], call["data"]["id"], call["data"]["params"])
    )
    client.connect()
    client.gw_connect_device(child, "meter")
    client.gw_subscribe_to_all_device_attributes(child, lambda update, *_: tell("pushed", update))
    client.gw_send_telemetry(child, {"ts": 1700000000000, "values": {"flow": 3}}).get()
    client.gw_send_attributes(child, {"serial": "008"}).get()
    tell("ready")
    for _ in sys.stdin:
        client.gw_request_shared_attributes(child, ["target"], lambda found, *_: tell("found", found))


def http():
    client = TBHTTPDevice.provision(given["url"], given["name"], given["key"], given["secret"])
    client.connect()
    client.send_telemetry({"temperature": 21.5}, queued=False)
    client.send_attributes({"serial": "009"})
    client.subscribe("attributes", lambda update: tell("pushed", update))
    # As text: the SDK takes the number 0 for no id.
    client.subscribe("rpc", lambda call: client.send_rpc(call["method"], call["params"], str(call["id"])))
    tell("ready")
    for _ in sys.stdin:
        tell("found", client.request_attributes(["serial"], ["target"]))
        tell("answer", client.send_rpc("time", {"zone": "UTC"}))


{"device": device, "gateway": gateway, "http": http}[role]()
