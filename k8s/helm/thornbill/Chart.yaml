apiVersion: v2
name: thornbill
description: A multi-tenant IoT platform that speaks ThingsBoard's protocols and never loses an acknowledged message
type: application
version: 0.2.0
appVersion: 0.2.0
# The first with the preStop sleep action turned on.
kubeVersion: '>=1.30.0-0'
keywords: [iot, mqtt, coap, thingsboard]
annotations:
  artifacthub.io/license: Apache-2.0
