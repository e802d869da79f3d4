import protobuf, { type Namespace, type Type } from 'protobufjs';

/** The messages of the device API that no profile can change. Names follow their JSON twins. */
const LAYOUTS = `
  syntax = "proto3";
  message Kv {
    string key = 1; int32 type = 2; bool bool = 3; int64 long = 4; double double = 5;
    string string = 6; string json = 7;
  }
  message TsKv { int64 ts = 1; Kv kv = 2; }
  message TsKvList { int64 ts = 1; repeated Kv kv = 2; }

  message attributeRequest { string clientKeys = 1; string sharedKeys = 2; }
  message claim { string secretKey = 1; int64 durationMs = 2; }
  message rpcRequest { string method = 1; string params = 2; }
  message attributeResponse {
    int32 requestId = 1; repeated TsKv client = 2; repeated TsKv shared = 3; bool isMultiple = 4;
  }
  message attributeUpdate { repeated TsKv updated = 1; repeated string deleted = 2; }
  message rpcAnswer { int32 requestId = 1; string payload = 2; string error = 3; }

  message provision {
    message Keys { string provisionDeviceKey = 1; string provisionDeviceSecret = 2; }
    message Token { string token = 1; }
    message Certificate { string hash = 1; }
    message Basic { string clientId = 1; string username = 2; string password = 3; }
    message Credentials { Token token = 1; Certificate certificate = 2; Basic basic = 3; }
    string deviceName = 1; CredentialsType credentialsType = 2; Keys keys = 3;
    Credentials credentials = 4; bool gateway = 5;
  }
  enum CredentialsType { ACCESS_TOKEN = 0; X509_CERTIFICATE = 1; MQTT_BASIC = 2; }
  enum Status { UNKNOWN = 0; SUCCESS = 1; NOT_FOUND = 2; FAILURE = 3; }
  message provisioned { Status status = 1; CredentialsType credentialsType = 2; string credentials = 3; }

  message gatewayConnect { string device = 1; string type = 2; }
  message gatewayDisconnect { string device = 1; int32 reason = 2; }
  message gatewayTelemetry {
    message Samples { repeated TsKvList samples = 1; }
    message Child { string device = 1; Samples data = 3; }
    repeated Child children = 1;
  }
  message gatewayAttributes {
    message Attributes { repeated Kv kv = 1; bool shared = 2; }
    message Child { string device = 1; Attributes data = 2; }
    repeated Child children = 1;
  }
  message gatewayClaim {
    message Child { string device = 1; claim data = 2; }
    repeated Child children = 1;
  }
  message gatewayAttributeRequest { int32 id = 1; string device = 2; bool client = 3; repeated string keys = 4; }
  message gatewayRpcReply { string device = 1; int32 id = 2; string data = 3; }
  message gatewayRpc {
    int32 requestId = 1; string method = 2; string params = 3; int64 expirationTime = 4;
    int64 idHigh = 5; int64 idLow = 6; bool oneway = 7; bool persisted = 8;
  }
  message toChild { string device = 1; bytes message = 2; }
`;

let root: Namespace | undefined;

export function layout(name: string): Type {
  root ??= protobuf.parse(LAYOUTS).root.resolveAll();
  return root.get(name) as Type;
}
