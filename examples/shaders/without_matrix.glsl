// MyXformMat is missing, so the shape never leaves the origin. Put it back.
vec4 MyVert()
{
  return MyProjMat * MyViewMat * vec4(MyPosition, 1.0);
}
