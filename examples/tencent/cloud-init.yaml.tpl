#cloud-config
hostname: ${hostname}
packages:
  - nginx
write_files:
  - path: /var/www/html/index.html
    content: |
      <h1>${greeting}</h1>
