#!/bin/sh
# Prepares a Google Cloud project for a cluster. Run it once, as an owner of the project.
# By hand: put the project's id below, or let `tiltyard cluster init gcp --project ID` do it.
set -eu
PROJECT=CHANGE-ME
NAME=tiltyard
REGION=us-central1
HEAD=$NAME-head@$PROJECT.iam.gserviceaccount.com
ROLE=$(echo "${NAME}Head" | tr - _)
export CLOUDSDK_CORE_PROJECT=$PROJECT

gcloud services enable compute.googleapis.com iam.googleapis.com cloudresourcemanager.googleapis.com

gcloud compute networks create $NAME --subnet-mode custom
gcloud compute networks subnets create $NAME --network $NAME --region $REGION --range 10.10.0.0/20
gcloud compute firewall-rules create $NAME-ssh --network $NAME --allow tcp:22
gcloud compute firewall-rules create $NAME-nodes --network $NAME --allow tcp \
    --source-ranges 10.10.0.0/20

gcloud iam service-accounts create $NAME-head
RIGHTS=compute.instances.create,compute.instances.delete,compute.instances.get,compute.instances.list
RIGHTS=$RIGHTS,compute.instances.setLabels,compute.instances.setMetadata,compute.disks.create
RIGHTS=$RIGHTS,compute.zoneOperations.get,compute.subnetworks.use,compute.subnetworks.useExternalIp
gcloud iam roles create "$ROLE" --project $PROJECT --permissions $RIGHTS
gcloud projects add-iam-policy-binding $PROJECT --member serviceAccount:$HEAD \
    --role "projects/$PROJECT/roles/$ROLE"

gcloud storage buckets create gs://$PROJECT-$NAME --location $REGION
gcloud storage buckets add-iam-policy-binding gs://$PROJECT-$NAME \
    --member serviceAccount:$HEAD --role roles/storage.objectUser
