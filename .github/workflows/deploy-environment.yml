name: Deploy one environment

on:
  workflow_call:
    inputs:
      environment:
        type: string
        required: true
      resume:
        type: boolean

permissions: {}

jobs:
  deploy:
    name: ${{ inputs.environment }}
    runs-on: ubuntu-24.04
    # The deploy identity trusts only this GitHub environment, which holds the branch rule and the approval.
    environment: ${{ inputs.environment }}
    concurrency:
      group: deploy-${{ inputs.environment }}
      cancel-in-progress: false
    permissions:
      contents: read
      id-token: write # to sign in as the deploy identity
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/set-up
      - name: Review against live state, deploy, and require an empty plan
        id: deploy
        run: npm run -s evh -- deploy "$ENVIRONMENT" --yes ${RESUME:+--resume} --markdown-file "$GITHUB_STEP_SUMMARY"
        env:
          ENVIRONMENT: ${{ inputs.environment }}
          RESUME: ${{ inputs.resume || '' }}
          EVH_VARIABLES: ${{ toJSON(vars) }}
