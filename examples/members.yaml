# Every page of a members' site. Run it with PASSWORD set in the environment.
seeds: [https://club.example/members/]
scope: prefix
login:
  url: https://club.example/login
  form: { username: ann, password: "${PASSWORD}" }
  success: .account-menu
