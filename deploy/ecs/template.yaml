AWSTemplateFormatVersion: "2010-09-09"
Description: >-
  Converted from Terraform by tf2cfn. Its parameters default to the values that
  were planned.
Metadata:
  "AWS::CloudFormation::Interface":
    ParameterGroups:
    - Label:
        default: Variables
      Parameters:
      - Image
      - VpcId
      - SubnetIds
      - ClientCidr
      - CertificateArn
      - TokensSecretArn
    ParameterLabels:
      Image:
        default: image
      VpcId:
        default: vpc_id
      SubnetIds:
        default: subnet_ids
      ClientCidr:
        default: client_cidr
      CertificateArn:
        default: certificate_arn
      TokensSecretArn:
        default: tokens_secret_arn
Parameters:
  CertificateArn:
    Type: String
    Description: The ACM certificate of the load balancer
    Default: >-
      arn:aws:acm:eu-west-1:123456789012:certificate/00000000-0000-0000-0000-000000000000
  ClientCidr:
    Type: String
    Description: The addresses that may call the service
    Default: 10.0.0.0/8
  Image:
    Type: String
    Description: The tf2cfn image, in ECR or a public registry
    Default: registry.example.com/tf2cfn:0.1.0
  SubnetIds:
    Type: CommaDelimitedList
    Description: >-
      Private subnets in two or more zones, which reach the registry, CloudWatch Logs
      and Secrets Manager
    Default: subnet-0123456789abcdef0,subnet-0123456789abcdef1
  TokensSecretArn:
    Type: String
    Description: A Secrets Manager secret that holds the bearer tokens, separated by commas
    Default: arn:aws:secretsmanager:eu-west-1:123456789012:secret:tf2cfn-tokens-AbCdEf
  VpcId:
    Type: String
    Description: The VPC of the subnets
    Default: vpc-0123456789abcdef0
Resources:
  CloudwatchLogGroupThis:
    Type: AWS::Logs::LogGroup
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      LogGroupName: /ecs/tf2cfn
      RetentionInDays: 30
  EcsClusterThis:
    Type: AWS::ECS::Cluster
    Properties:
      ClusterName: tf2cfn
  EcsServiceThis:
    Type: AWS::ECS::Service
    DependsOn:
    - IamRolePolicyTokens
    - LbListenerHttps
    Properties:
      Cluster:
        "Fn::GetAtt":
        - EcsClusterThis
        - Arn
      DeploymentConfiguration:
        DeploymentCircuitBreaker:
          Enable: true
          Rollback: true
        MaximumPercent: 200
        MinimumHealthyPercent: 100
      DesiredCount: 2
      EnableECSManagedTags: false
      EnableExecuteCommand: false
      HealthCheckGracePeriodSeconds: 15
      LaunchType: FARGATE
      LoadBalancers:
      - ContainerName: tf2cfn
        ContainerPort: 8080
        TargetGroupArn:
          Ref: LbTargetGroupThis
      NetworkConfiguration:
        AwsvpcConfiguration:
          AssignPublicIp: DISABLED
          SecurityGroups:
          - "Fn::GetAtt":
            - SecurityGroupTask
            - GroupId
          Subnets:
            Ref: SubnetIds
      SchedulingStrategy: REPLICA
      ServiceName: tf2cfn
      TaskDefinition:
        Ref: EcsTaskDefinitionThis
  EcsTaskDefinitionThis:
    Type: AWS::ECS::TaskDefinition
    Properties:
      ContainerDefinitions:
      - Environment:
        - Name: TF2CFN_HEADER_TIMEOUT
          Value: 75s
        Essential: true
        HealthCheck:
          Command:
          - CMD
          - /usr/local/bin/tf2cfn
          - health-check
          Interval: 15
          Retries: 3
          Timeout: 5
        Image:
          Ref: Image
        LinuxParameters:
          Capabilities:
            Drop:
            - ALL
        LogConfiguration:
          LogDriver: awslogs
          Options:
            awslogs-group:
              Ref: CloudwatchLogGroupThis
            awslogs-region:
              Ref: AWS::Region
            awslogs-stream-prefix: tf2cfn
        Name: tf2cfn
        PortMappings:
        - ContainerPort: 8080
          Protocol: tcp
        ReadonlyRootFilesystem: true
        Secrets:
        - Name: TF2CFN_TOKENS
          ValueFrom:
            Ref: TokensSecretArn
        StopTimeout: 120
      Cpu: "1024"
      ExecutionRoleArn:
        "Fn::GetAtt":
        - IamRoleExecution
        - Arn
      Family: tf2cfn
      Memory: "2048"
      NetworkMode: awsvpc
      RequiresCompatibilities:
      - FARGATE
  IamRoleExecution:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Statement:
        - Action: sts:AssumeRole
          Effect: Allow
          Principal:
            Service: ecs-tasks.amazonaws.com
        Version: "2012-10-17"
      ManagedPolicyArns:
      - "Fn::Sub": >-
          arn:${AWS::Partition}:iam::aws:policy/service-role/AmazonECSTaskExecutionRolePolicy
      MaxSessionDuration: 3600
      Path: /
  IamRolePolicyTokens:
    Type: AWS::IAM::RolePolicy
    Properties:
      PolicyDocument:
        Statement:
        - Action: secretsmanager:GetSecretValue
          Effect: Allow
          Resource:
            Ref: TokensSecretArn
        Version: "2012-10-17"
      PolicyName: read-tokens
      RoleName:
        Ref: IamRoleExecution
  LbThis:
    Type: AWS::ElasticLoadBalancingV2::LoadBalancer
    Properties:
      LoadBalancerAttributes:
      - Key: deletion_protection.enabled
        Value: "false"
      - Key: client_keep_alive.seconds
        Value: "3600"
      - Key: routing.http.desync_mitigation_mode
        Value: defensive
      - Key: routing.http.drop_invalid_header_fields.enabled
        Value: "true"
      - Key: routing.http2.enabled
        Value: "true"
      - Key: routing.http.x_amzn_tls_version_and_cipher_suite.enabled
        Value: "false"
      - Key: waf.fail_open.enabled
        Value: "false"
      - Key: routing.http.xff_client_port.enabled
        Value: "false"
      - Key: idle_timeout.timeout_seconds
        Value: "60"
      - Key: routing.http.preserve_host_header.enabled
        Value: "false"
      - Key: routing.http.xff_header_processing.mode
        Value: append
      Name: tf2cfn
      Scheme: internal
      SecurityGroups:
      - "Fn::GetAtt":
        - SecurityGroupLoadBalancer
        - GroupId
      Subnets:
        Ref: SubnetIds
      Type: application
  LbListenerHttps:
    Type: AWS::ElasticLoadBalancingV2::Listener
    Properties:
      Certificates:
      - CertificateArn:
          Ref: CertificateArn
      DefaultActions:
      - TargetGroupArn:
          Ref: LbTargetGroupThis
        Type: forward
      LoadBalancerArn:
        Ref: LbThis
      Port: 443
      Protocol: HTTPS
      SslPolicy: ELBSecurityPolicy-TLS13-1-2-2021-06
  LbTargetGroupThis:
    Type: AWS::ElasticLoadBalancingV2::TargetGroup
    Properties:
      HealthCheckEnabled: true
      HealthCheckIntervalSeconds: 10
      HealthCheckPath: /readyz
      HealthCheckPort: traffic-port
      HealthCheckProtocol: HTTP
      HealthyThresholdCount: 2
      Name: tf2cfn
      Port: 8080
      Protocol: HTTP
      TargetGroupAttributes:
      - Key: deregistration_delay.timeout_seconds
        Value: "120"
      - Key: load_balancing.algorithm.type
        Value: least_outstanding_requests
      TargetType: ip
      UnhealthyThresholdCount: 3
      VpcId:
        Ref: VpcId
  SecurityGroupLoadBalancer:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: tf2cfn load balancer
      SecurityGroupEgress:
      - CidrIp: 255.255.255.255/32
        Description: Matches no traffic
        FromPort: 252
        IpProtocol: icmp
        ToPort: 86
      VpcId:
        Ref: VpcId
  SecurityGroupTask:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: tf2cfn tasks
      SecurityGroupEgress:
      - CidrIp: 255.255.255.255/32
        Description: Matches no traffic
        FromPort: 252
        IpProtocol: icmp
        ToPort: 86
      VpcId:
        Ref: VpcId
  VpcSecurityGroupEgressRuleFargate:
    Type: AWS::EC2::SecurityGroupEgress
    Properties:
      CidrIp: 0.0.0.0/0
      Description: Fargate pulls the image, reads the secret and sends logs through this interface
      FromPort: 443
      GroupId:
        "Fn::GetAtt":
        - SecurityGroupTask
        - GroupId
      IpProtocol: tcp
      ToPort: 443
  VpcSecurityGroupEgressRuleToTasks:
    Type: AWS::EC2::SecurityGroupEgress
    Properties:
      DestinationSecurityGroupId:
        "Fn::GetAtt":
        - SecurityGroupTask
        - GroupId
      FromPort: 8080
      GroupId:
        "Fn::GetAtt":
        - SecurityGroupLoadBalancer
        - GroupId
      IpProtocol: tcp
      ToPort: 8080
  VpcSecurityGroupIngressRuleClients:
    Type: AWS::EC2::SecurityGroupIngress
    Properties:
      CidrIp:
        Ref: ClientCidr
      FromPort: 443
      GroupId:
        "Fn::GetAtt":
        - SecurityGroupLoadBalancer
        - GroupId
      IpProtocol: tcp
      ToPort: 443
  VpcSecurityGroupIngressRuleFromLoadBalancer:
    Type: AWS::EC2::SecurityGroupIngress
    Properties:
      FromPort: 8080
      GroupId:
        "Fn::GetAtt":
        - SecurityGroupTask
        - GroupId
      IpProtocol: tcp
      SourceSecurityGroupId:
        "Fn::GetAtt":
        - SecurityGroupLoadBalancer
        - GroupId
      ToPort: 8080
Outputs:
  DnsName:
    Description: Point the name on the certificate at this
    Value:
      "Fn::GetAtt":
      - LbThis
      - DNSName
