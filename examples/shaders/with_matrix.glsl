// Shape, to world, to view, to the screen.
vec4 MyVert()
{
  return MyProjMat * MyViewMat * MyXformMat * vec4(MyPosition, 1.0);
}
