apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: thornbill
resources: [thornbill.yaml]
images:
  # Set newName to where you pushed the image.
  - { name: registry.invalid/thornbill, newName: registry.invalid/thornbill }
