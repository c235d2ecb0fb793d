parameters:
  - name: environments
    type: object

jobs:
  - job: check
    displayName: Lint and test
    steps:
      - template: set-up.yml
      - bash: npm run lint
      - bash: npm test

  # Until an environment is listed, the review runs against the sandbox.
  - job: review
    displayName: Review
    condition: ne(variables['System.PullRequest.IsFork'], 'True')
    steps:
      - template: set-up.yml
      - ${{ each environment in parameters.environments }}:
          - template: sign-in.yml
            parameters:
              environment: ${{ environment }}
              as: plan
      - bash: |
          read -ra against <<< "${LIVE:---sandbox --base HEAD^}"
          npm run -s evh -- plan "${against[@]}" --markdown-file "$AGENT_TEMPDIRECTORY/review.md"
        name: review
        env:
          LIVE: ${{ join(' ', parameters.environments) }}
          SYSTEM_ACCESSTOKEN: $(System.AccessToken)
          SYSTEM_OIDCREQUESTURI: $(System.OidcRequestUri)
      - template: summary.yml
      - bash: npm run -s evh -- comment "$AGENT_TEMPDIRECTORY/review.md"
        name: comment
        condition: and(succeededOrFailed(), eq(variables['Build.Repository.Provider'], 'TfsGit'))
        env:
          SYSTEM_ACCESSTOKEN: $(System.AccessToken)

  # A fork gets no service connection and no token.
  - job: sandbox_review
    displayName: Review in the sandbox
    condition: eq(variables['System.PullRequest.IsFork'], 'True')
    steps:
      - template: set-up.yml
      - bash: npm run -s evh -- plan --sandbox --base HEAD^ --markdown-file "$AGENT_TEMPDIRECTORY/review.md"
        name: review
      - template: summary.yml
