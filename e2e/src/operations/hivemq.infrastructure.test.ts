import { eventually } from '@thornbill/runtime/testing/waiting';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { succeed } from '../harness/commands.js';
import { callDevice } from '../harness/device-clients.js';
import { ownDeployment, tenantOf } from '../harness/own-deployment.js';

const POM = `<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>thornbill</groupId><artifactId>device</artifactId><version>1</version>
  <dependencies><dependency>
    <groupId>com.hivemq</groupId><artifactId>hivemq-mqtt-client</artifactId><version>1.3.3</version>
  </dependency></dependencies>
</project>`;

const DEVICE = `
import com.hivemq.client.mqtt.MqttGlobalPublishFilter;
import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt5.Mqtt5Client;

class Device {
  public static void main(String[] args) throws Exception {
    var client = Mqtt5Client.builder().serverHost("127.0.0.1").serverPort(Integer.parseInt(args[0])).buildBlocking();
    var calls = client.publishes(MqttGlobalPublishFilter.SUBSCRIBED);
    client.connectWith().simpleAuth().username(args[1]).applySimpleAuth().send();
    client.subscribeWith().topicFilter("v1/devices/me/rpc/request/+").send();
    client.publishWith().topic("v1/devices/me/telemetry").qos(MqttQos.AT_LEAST_ONCE).payload("{n:1}".getBytes()).send();
    var call = calls.receive();
    var topic = call.getTopic().toString().replace("request", "response");
    client.publishWith().topic(topic).qos(MqttQos.AT_LEAST_ONCE).payload(call.getPayloadAsBytes()).send();
    client.disconnect();
    System.exit(0);
  }
}`;

test("HiveMQ's Java client, with its defaults, uploads and answers a call", async () => {
  const cwd = mkdtempSync(join(tmpdir(), 'thornbill-'));
  const deployment = await ownDeployment('embedded');
  try {
    writeFileSync(join(cwd, 'pom.xml'), POM);
    writeFileSync(join(cwd, 'Device.java'), DEVICE);
    await succeed('tools/servers.sh', ['install', 'jdk']);
    await succeed('mvn', ['-B', '-q', 'dependency:copy-dependencies'], { cwd });
    const tenant = await tenantOf(await deployment.start());
    const device = await tenant.newDevice();
    const { port } = new URL(deployment.endpoints.mqttUrl);
    const args = ['-cp', 'target/dependency/*', 'Device.java', port, device.token];
    const [answer] = await Promise.all([
      callDevice(tenant, device, { params: 7, timeout: 60_000 }),
      succeed('java', args, { cwd, timeout: 60_000 }),
    ]);
    expect(answer).toEqual({ status: 200, text: '{"method":"m","params":7}' });
    await eventually(async () => expect(await tenant.latest(device.id)).toEqual({ n: 1 }));
  } finally {
    await deployment.destroy();
    rmSync(cwd, { recursive: true });
  }
}, 300_000);
