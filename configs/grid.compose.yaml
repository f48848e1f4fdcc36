# A Selenium Grid with two nodes. Untested in containers; docs/performance.md says what was tested.
#   docker compose -f configs/grid.compose.yaml up -d
#   coact run configs/paper.toml --webdriver http://127.0.0.1:4444 --jobs 8
# The nodes must reach the sites at their configured addresses, so the practice sites cannot be used here.
services:
  hub:
    image: selenium/hub:4.48.0
    ports: ["127.0.0.1:4444:4444"]
  node:
    image: selenium/node-chromium:4.48.0
    depends_on: [hub]
    shm_size: 2gb
    deploy:
      replicas: 2
    environment:
      SE_EVENT_BUS_HOST: hub
      # Where coact is sent for each browser's DevTools socket.
      SE_NODE_GRID_URL: http://127.0.0.1:4444
      SE_NODE_MAX_SESSIONS: 4
      SE_NODE_OVERRIDE_MAX_SESSIONS: "true"
