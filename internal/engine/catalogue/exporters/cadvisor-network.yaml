exporter: cadvisor-network
about: A pod's network, which cAdvisor reports for no container
large: true
entity: {from: [pod, container_label_com_docker_compose_service, name]}
signals:
  - {metric: container_network_receive_bytes_total, quantity: network_traffic}
  - {metric: container_network_transmit_bytes_total, quantity: network_traffic}
  - {metric: container_network_transmit_packets_dropped_total, quantity: lost_packets}
