parameters:
  - name: environment
    type: string
  - name: resume
    type: boolean

stages:
  - stage: deploy_${{ replace(parameters.environment, '-', '_') }}
    displayName: ${{ parameters.environment }}
    lockBehavior: sequential
    jobs:
      - deployment: deploy
        environment: ${{ parameters.environment }}
        # As long as the pool allows, so that no deploy is cut off midway.
        timeoutInMinutes: 0
        strategy:
          runOnce:
            deploy:
              steps:
                - template: set-up.yml
                - template: sign-in.yml
                  parameters:
                    environment: ${{ parameters.environment }}
                    as: deploy
                - bash: npm run -s evh -- deploy "$ENVIRONMENT" --yes ${RESUME:+--resume} --markdown-file "$AGENT_TEMPDIRECTORY/review.md"
                  name: deploy
                  displayName: Review against live state, deploy, and require an empty plan
                  env:
                    ENVIRONMENT: ${{ parameters.environment }}
                    ${{ if parameters.resume }}:
                      RESUME: "true"
                    SYSTEM_ACCESSTOKEN: $(System.AccessToken)
                    SYSTEM_OIDCREQUESTURI: $(System.OidcRequestUri)
                - template: summary.yml
