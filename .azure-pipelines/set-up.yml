# Node, the pinned Terraform and the project's packages. The code pins the providers.
steps:
  - checkout: self
    fetchDepth: 2
  - task: UseNode@1
    inputs:
      version: 22.x
  - bash: |
      set -e
      conda create --yes --quiet --prefix "$AGENT_TEMPDIRECTORY/engine" --override-channels --channel conda-forge terraform=1.15.5
      echo "##vso[task.prependpath]$AGENT_TEMPDIRECTORY/engine/bin"
      npm ci
    displayName: Install
